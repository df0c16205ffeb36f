package filltrace

import "github.com/pentimento/pentimento/internal/raster"

// White paper and a black backdrop stay beyond these levels, even beside a JPEG's edges.
const paperLevel, backdropLevel = 250, 4

// isPaper reports whether most of an area is bare white or black, as the gutter between a
// figure's panels is. It lacks grain, but nothing was painted there.
func isPaper(area raster.Region, luma raster.Bytes) bool {
	bare := 0
	for x, y := range area.Points() {
		if level := luma.Row(y)[x]; level >= paperLevel || level <= backdropLevel {
			bare++
		}
	}
	return 2*bare > area.Area()
}
