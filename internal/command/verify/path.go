package verify

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/function-versioned/function-versioned/internal/offline/fleet"
	"github.com/function-versioned/function-versioned/internal/offline/manifest"
)

const (
	extension = ".yaml"

	// maxFileName is the longest name, in bytes, that common file systems allow for a file or folder.
	maxFileName = 255
)

// pathOf returns DIR/VERSION/KIND.GROUP/[NAMESPACE/]NAME.yaml. The paths are stored data: if one changed, the snapshot
// that a user has recorded would no longer be found.
func pathOf(dir, version string, xr fleet.Ref) string {
	kind := strings.ToLower(xr.Kind) + "." + manifest.Group(xr.APIVersion)
	name := xr.Name
	if xr.File != "" {
		name += "@" + filepath.ToSlash(xr.File) // No Kubernetes name has an @.
	}
	return filepath.Join(dir, folderName(version), folderName(kind), folderName(xr.Namespace), fileName(name, extension))
}

func folderName(name string) string { return fileName(name, "") }

// fileName turns a name into one part of a path. If the result would be too long, its end is replaced by a tilde and a
// digest of the whole name. escapeName never writes a tilde, so that cannot be the file of another name.
func fileName(name, suffix string) string {
	escaped := escapeName(name)
	if len(escaped)+len(suffix) <= maxFileName {
		return escaped + suffix
	}
	const keptBytes = 100
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s~%x%s", escaped[:keptBytes], digest[:16], suffix)
}

// escapeName percent-encodes each byte that could have a meaning in a path, including a dot at the start.
func escapeName(name string) string {
	var escaped strings.Builder
	for i, b := range []byte(name) {
		isAlphanumeric := ('a' <= b && b <= 'z') || ('A' <= b && b <= 'Z') || ('0' <= b && b <= '9')
		if isAlphanumeric || b == '-' || b == '_' || b == '+' || (b == '.' && i > 0) {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
	}
	return escaped.String()
}
