package analyse

import (
	"errors"
	"fmt"

	"code-browser/cb-intel/internal/gfm"
	"code-browser/cb-intel/internal/picture"
	"code-browser/cb-intel/internal/worker"
	"code-browser/lib/codec"
	"code-browser/lib/text"
)

// Page returns the answer to a job that needs no grammar: one on Markdown or an image.
func Page(job worker.Job) (codec.Value, error) {
	switch job.Task {
	case worker.TaskPicture:
		return picture.Decode(job.Blob, job.Side)
	case worker.TaskBody:
		return gfm.Parse(string(job.Blob), gfm.Body), nil
	case worker.TaskMarkdown:
		content, encoding := text.Decode(job.Blob)
		if encoding == text.Binary {
			return nil, errors.New("the file is binary")
		}
		return gfm.Parse(content, gfm.File), nil
	}
	return nil, fmt.Errorf("task %d needs a language", job.Task)
}
