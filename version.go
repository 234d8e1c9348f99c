package stickbreak

import (
	"reflect"
	"runtime/debug"
)

// version is set for releases by
// -ldflags "-X github.com/stickbreak/stickbreak.version=v1.2.3".
var version string

// Version returns the version of this module in the running program.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == reflect.TypeFor[Result]().PkgPath() && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
