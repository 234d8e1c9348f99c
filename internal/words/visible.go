package words

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

// Visible writes each character that could command a terminal or reorder its text as an
// escape such as \u001b, which in a JSON string still means that character. Newlines and
// tabs stay. Text that has been through Visible goes through it again unchanged.
func Visible(text string) string {
	visible, _, _ := transform.String(escaper{}, text) // escaper accepts any text
	return visible
}

var oneLine = strings.NewReplacer("\n", " ", "\t", " ")

// OneLine is Visible, with a space for each newline and tab.
func OneLine(text string) string { return oneLine.Replace(Visible(text)) }

// VisibleWriter returns a writer that passes text to w as Visible does.
func VisibleWriter(w io.Writer) io.Writer { return transform.NewWriter(w, escaper{}) }

type escaper struct{ transform.NopResetter }

func (escaper) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	const longest = len(`\u0000`)
	for read < len(src) {
		if len(dst)-written < longest {
			return written, read, transform.ErrShortDst
		}
		if b := src[read]; b >= ' ' && b <= '~' || b == '\n' || b == '\t' {
			dst[written] = b
			written, read = written+1, read+1
			continue
		}
		if !atEOF && !utf8.FullRune(src[read:]) {
			return written, read, transform.ErrShortSrc
		}
		// A stray byte, which some terminals would obey, is decoded as U+FFFD.
		r, size := utf8.DecodeRune(src[read:])
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			written += copy(dst[written:], fmt.Sprintf(`\u%04x`, r))
		} else {
			written += utf8.EncodeRune(dst[written:], r)
		}
		read += size
	}
	return written, read, nil
}
