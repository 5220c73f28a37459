package executable

import (
	"bufio"
	"io"
	"strings"

	"github.com/crossplane/function-sdk-go/logging"
)

// These keep the end of a process's output small enough for an XR's condition.
const maxEndLines, maxEndBytes = 10, 1000

// logOutput logs each line of output, and a very long line in parts. It returns the end of the output, on one line.
func logOutput(output io.Reader, log logging.Logger) string {
	var last []string
	for lines := bufio.NewReaderSize(output, 16<<10); ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			end := strings.Join(last, " | ")
			// Protobuf refuses a message that is not UTF-8.
			return strings.ToValidUTF8(end[max(0, len(end)-maxEndBytes):], "\ufffd")
		}
		if text := strings.TrimSpace(string(line)); text != "" {
			log.Info("Output of a version", "line", string(line))
			last = append(last[max(0, len(last)+1-maxEndLines):], text)
		}
	}
}
