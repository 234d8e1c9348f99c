package input

import (
	"regexp"
	"strings"
)

var (
	setting = regexp.MustCompile(`\b(?:Options|Control|Format)\.([A-Z]\w*)`)
	newWord = regexp.MustCompile(`([a-z])([A-Z])`)
)

// AsFlags rewrites a message of the library, which names settings as Go fields, for users
// of the command: Control.MaxTime becomes --max-time.
func AsFlags(message string) string {
	return setting.ReplaceAllStringFunc(message, func(name string) string {
		_, field, _ := strings.Cut(name, ".")
		return "--" + strings.ToLower(newWord.ReplaceAllString(field, "$1-$2"))
	})
}
