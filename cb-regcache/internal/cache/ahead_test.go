package cache

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"testing/iotest"
	"testing/synctest"
)

func TestReadingAheadChangesNoByte(t *testing.T) {
	content := newBlob(2*aheadChunks*aheadBytes + 5).content
	for _, from := range []io.Reader{bytes.NewReader(content), iotest.HalfReader(iotest.DataErrReader(bytes.NewReader(content)))} {
		if got, err := io.ReadAll(readAhead(from, t.Context().Done())); !bytes.Equal(got, content) || err != nil {
			t.Errorf("got %d bytes, %v", len(got), err)
		}
	}
}

func TestReadingAheadGathersWithoutWaitingAndIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		from, to := io.Pipe()
		r, buffer := readAhead(from, t.Context().Done()), make([]byte, 100)
		_, _ = io.WriteString(to, "one ")
		_, _ = io.WriteString(to, "two")
		synctest.Wait()
		if n, err := r.Read(buffer); string(buffer[:n]) != "one two" || err != nil {
			t.Errorf("got %q, %v", buffer[:n], err)
		}
		_, _ = io.WriteString(to, "three")
		to.CloseWithError(errOvertaken)
		if got, err := io.ReadAll(r); string(got) != "three" || !errors.Is(err, errOvertaken) {
			t.Errorf("got %q, %v", got, err)
		}

		// The test also fails if this one's goroutine is left behind.
		const room = aheadChunks * aheadBytes
		large := bytes.NewReader(make([]byte, 3*room))
		readAhead(large, t.Context().Done())
		if synctest.Wait(); large.Len() != 2*room {
			t.Errorf("%d bytes are left", large.Len())
		}
	})
}
