// Package textfile opens text as people saved it: compressed, with a byte order mark, or in UTF-16.
package textfile

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	headSize  = 16
	maxLayers = 3
	maxWindow = 128 << 20 // what the zstd program itself allows by default
)

// ErrNotText is wrapped by the errors for content that cannot be decoded.
var ErrNotText = errors.New("not readable as text")

// Decode returns the UTF-8 text of r, as a stream. Compression is known by content, not by name.
// Reading a compressed stream that is cut short ends with io.ErrUnexpectedEOF.
func Decode(r io.Reader) (io.Reader, error) {
	for range maxLayers + 1 {
		head, err := readHead(r)
		if err != nil {
			return nil, err
		}
		r = io.MultiReader(bytes.NewReader(head), r)
		inner, err := decompress(head, r)
		switch {
		case err != nil:
			return nil, err
		case inner == nil:
			return toUTF8(head, r)
		}
		r = inner
	}
	return nil, fmt.Errorf("%w: it is compressed more than %d times over", ErrNotText, maxLayers)
}

func readHead(r io.Reader) ([]byte, error) {
	head := make([]byte, 0, headSize)
	for len(head) < headSize {
		n, err := r.Read(head[len(head):headSize])
		head = head[:len(head)+n]
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, describe(err)
		}
	}
	return head, nil
}

// decompress returns nil when r is not compressed.
func decompress(head []byte, r io.Reader) (io.Reader, error) {
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case starts("\x1f\x8b"):
		inner, err := gzip.NewReader(r)
		if err != nil {
			return nil, fmt.Errorf("%w: its gzip header is damaged: %w", ErrNotText, err)
		}
		return inner, nil
	case starts("\x28\xb5\x2f\xfd"), starts("\x50\x2a\x4d\x18"): // pzstd begins with a skippable frame
		// A decoder without concurrency starts no goroutine, so it needs no closing.
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	case starts("BZh") && bytes.Contains(head, []byte("1AY&SY")):
		return bzip2.NewReader(r), nil
	case starts("\xfd7zXZ\x00"):
		return nil, fmt.Errorf("%w: it is compressed with xz; unpack it with xz -d, or use gzip or zstd", ErrNotText)
	case starts("PAR1\x15"):
		return nil, fmt.Errorf("%w: it is a Parquet file, which is only an export; use the JSON or CSV of the same results", ErrNotText)
	case starts("PK\x03\x04"):
		return nil, fmt.Errorf("%w: it is a zip archive or an Excel workbook; unpack it, or save the sheet as CSV", ErrNotText)
	}
	return nil, nil
}

func toUTF8(head []byte, r io.Reader) (io.Reader, error) {
	starts := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	order := unicode.LittleEndian
	switch {
	case starts("\xef\xbb\xbf"):
		_, err := io.CopyN(io.Discard, r, 3)
		return r, err
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return nil, fmt.Errorf("%w: it is in UTF-32; save it as UTF-8", ErrNotText)
	case starts("\xfe\xff"), zeroInEveryPair(head, 0):
		order = unicode.BigEndian
	case !starts("\xff\xfe") && !zeroInEveryPair(head, 1):
		return r, nil
	}
	return transform.NewReader(r, unicode.UTF16(order, unicode.UseBOM).NewDecoder()), nil
}

// zeroInEveryPair recognises UTF-16 without a mark by the zero half of each ASCII character.
func zeroInEveryPair(head []byte, half int) bool {
	for i, c := range head {
		if (c == 0) != (i%2 == half) {
			return false
		}
	}
	return len(head) >= 4
}

// ReadAll returns the text of a file that holds at most limit bytes once decoded.
func ReadAll(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r, err := Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	text, err := io.ReadAll(io.LimitReader(r, limit+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, describe(err))
	case int64(len(text)) > limit:
		return nil, fmt.Errorf("%s: it holds more than the limit of %d bytes", path, limit)
	}
	return text, nil
}

func describe(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("its compressed data is cut short: %w", err)
	}
	return err
}
