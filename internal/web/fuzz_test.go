package web_test

import (
	"crypto/sha256"
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/pentimento/pentimento/internal/batch"
	"github.com/pentimento/pentimento/internal/web"
)

// Results come back from the client, so a report must cope with any numbers in them.
func FuzzReport(f *testing.F) {
	server := web.New(web.Config{Budget: batch.NewBudget(0)})
	content := pngOf(landscape(3, 48, 32).YCbCr())
	start := fmt.Sprintf(`{"path":"a","sha256":"%x",`, sha256.Sum256(content))
	for _, rest := range []string{
		`"verdict":"tampered","score":1,"findings":[{"box":[4,4,9,9],"source":[20,4,9,9],"transform":[1,0,-16,0,1,0]}]}`,
		`"verdict":"tampered","findings":[{"box":[4,4,900000000,9],"source":[-900000000,4,9,9],"transform":[1e300,0,1e300,0,1e-300,0]}]}`,
		`"verdict":"suspicious","findings":[{"box":[4,4,9,9],"transform":[0,0,0,0,0,0]}],"mask":"data:image/png;base64,AAAA"}`,
		`"outlier":true,"score":-1e308,"map":"data:image/png;base64,"}`,
	} {
		f.Add(rest)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		for job, head := range map[string]string{"scan": "", "outliers": `{"survey":{"threshold":3}}` + "\n"} {
			answer := httptest.NewRecorder()
			results := file{"results", "", []byte(head + start + rest)}
			server.ServeHTTP(answer, newPost(t.Context(), "http://localhost/api/v1/"+job+"/report", results, imageFile("a", content)))
			if answer.Code != 200 && answer.Code != 422 {
				t.Errorf("%s: status %d: %s", job, answer.Code, answer.Body)
			}
		}
	})
}
