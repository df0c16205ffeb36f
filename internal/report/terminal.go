package report

import (
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Printable spells out what a terminal would obey instead of showing: control
// characters, changes of direction, and bytes that are not UTF-8.
func Printable(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			quoted := strconv.QuoteToASCII(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// Count returns a number with its noun: "1 image", "2 images".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Style is how text is laid out for its reader.
type Style struct {
	// Width is the number of columns to wrap at, or 0.
	Width  int
	Colour bool
}

// StyleOf returns the style for a terminal, or the plain one for a file or pipe.
func StyleOf(w io.Writer) Style {
	// Longer lines are hard to read, however wide the window.
	const widest = 120
	file, ok := w.(*os.File)
	if !ok {
		return Style{}
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return Style{}
	}
	// Windows' old console prints the codes instead of colours.
	oldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == ""
	return Style{Width: min(width, widest), Colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && !oldConsole}
}

// paint wraps text in an ANSI graphic rendition.
func (s Style) paint(rendition, text string) string {
	if !s.Colour || rendition == "" {
		return text
	}
	return "\x1b[" + rendition + "m" + text + "\x1b[0m"
}

// wrap breaks text into lines that begin at the column indent.
func (s Style) wrap(text string, indent int) string {
	if s.Width == 0 {
		return text
	}
	var out strings.Builder
	column := indent
	for i, word := range strings.Split(text, " ") {
		length := utf8.RuneCountInString(word)
		if i > 0 && column+1+length > s.Width {
			out.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		} else if i > 0 {
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += length
	}
	return out.String()
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
