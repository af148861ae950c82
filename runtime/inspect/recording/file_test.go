package recording_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/netgen-go/netgen/runtime/client"
	"github.com/netgen-go/netgen/runtime/inspect/recording"
	. "github.com/netgen-go/netgen/runtime/internal/testing/testgame"
	"github.com/netgen-go/netgen/runtime/nettest"
)

// filePrefix is the magic string and the version byte.
const filePrefix = "netgen recording\n\x01"

// splitChunks takes a valid file apart. Each chunk is returned as its kind followed by its body, and ends holds the
// offset at which each chunk ends.
func splitChunks(data []byte) (chunks [][]byte, ends []int) {
	for at := len(filePrefix); at < len(data); {
		size, n := binary.Uvarint(data[at+1:])
		chunks = append(chunks, append([]byte{data[at]}, data[at+1+n:][:size]...))
		at += 1 + n + int(size) + crc32.Size
		ends = append(ends, at)
	}
	return chunks, ends
}

// joinChunks is the inverse of splitChunks. It computes the lengths and checksums, and skips empty chunks.
func joinChunks(chunks [][]byte) []byte {
	data := []byte(filePrefix)
	for _, chunk := range chunks {
		if len(chunk) > 0 {
			at := len(data)
			data = append(binary.AppendUvarint(append(data, chunk[0]), uint64(len(chunk)-1)), chunk[1:]...)
			data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data[at:]))
		}
	}
	return data
}

func TestAFileThatIsCutOrDamagedAnywherePlaysToItsLastWholeTick(t *testing.T) {
	m := newMatch(t, 3, nettest.Link{})
	m.play(1500 * ms)
	data := m.end()
	chunks, ends := splitChunks(data)
	whole := startPlayback(t, data).toEnd(t)
	ticks := 0
	for i := 2; i < len(chunks); i++ {
		want := time.Duration(ticks) * snapshotInterval
		for at := ends[i-1]; at < ends[i]; at++ {
			damaged := slices.Clone(data)
			damaged[at] ^= 0x10
			for _, file := range []*recording.File{open(t, data[:at]), open(t, damaged)} {
				if file.Duration() != want || file.Complete() {
					t.Fatalf("at byte %d it lasts %v and not %v, or is complete", at, file.Duration(), want)
				}
			}
		}
		// A crash can also leave zeroes where the last blocks should be.
		s := startPlayback(t, append(slices.Clone(data[:ends[i]-1]), ^data[ends[i]-1], 0, 0, 0, 0, 0, 0, 0, 0))
		same(t, "the last scene", lastOf(s.toEnd(t)), whole[s.world.Tick()])
		if chunks[i][0] == 'T' {
			ticks++
		}
	}
	same(t, "the whole file", open(t, data).Complete() && ticks >= 30, true)
}

func TestARecordingOfNoConnectionIsEmpty(t *testing.T) {
	chunks, _ := splitChunks(newMatch(t, 1, nettest.Link{}).end())
	s := startPlayback(t, joinChunks(chunks[:1]))
	must(t, s.SeekTo(time.Second))
	same(t, "it ends at once", errors.Is(s.Advance(ms), io.EOF), true)
	same(t, "its events", transcript(t, joinChunks(chunks[:1])), "")
}

func TestWhatIsNotARecordingIsRefusedWithItsCause(t *testing.T) {
	valid := newMatch(t, 1, nettest.Link{}).end()
	for data, want := range map[string]string{
		"":                                      "not a recording",
		"{\"seconds\":0,\"event\":\"connect\"}": "not a recording",
		"netgen recording\n\x03":                "format 3, and this build reads up to 2",
		string(valid[:100]):                     "header: it is cut short",
		string(joinChunks([][]byte{[]byte("H[")})):      "header: unexpected end of JSON",
		strings.ReplaceAll(string(valid), "\n", "\r\n"): "copied as text",
	} {
		_, err := recording.Open(strings.NewReader(data), int64(len(data)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %s", data, err, want)
		}
	}
}

// smallDisk is a writer that fails once it holds room bytes.
type smallDisk struct {
	bytes.Buffer
	room int
}

func (d *smallDisk) Write(p []byte) (int, error) {
	n, _ := d.Buffer.Write(p[:min(len(p), d.room-d.Len())])
	if n < len(p) {
		return n, fs.ErrPermission
	}
	return n, nil
}

// reportingTo returns a client whose OnError appends to reports.
func reportingTo(t *testing.T, reports *[]error) *client.Client {
	config := new(viewer).config(t)
	config.OnError = func(err error) { *reports = append(*reports, err) }
	c, err := client.New(Protocol, config)
	must(t, err)
	return c
}

func TestAFullDiskStopsTheRecordingAndNotTheGame(t *testing.T) {
	m := newMatch(t, 1, nettest.Link{})
	var reports []error
	c := reportingTo(t, &reports)
	_, err := recording.Start(c.World(), &smallDisk{room: 10})
	same(t, "starting on a full disk fails", errors.Is(err, fs.ErrPermission), true)
	_, err = recording.Start(m.server.World(), io.Discard)
	same(t, "a server is told to join a spectator", strings.Contains(err.Error(), "spectator"), true)

	disk := &smallDisk{room: m.file.Len() + 1000}
	recorder, err := recording.Start(c.World(), disk)
	must(t, err)
	m.Join(c, nettest.Link{})
	m.Advance(20 * time.Second)
	must(t, m.Settle())
	if len(reports) != 1 || !errors.Is(reports[0], fs.ErrPermission) || !errors.Is(recorder.Close(), fs.ErrPermission) {
		t.Errorf("reported %v", reports)
	}
	same(t, "what was written plays", len(startPlayback(t, disk.Bytes()).toEnd(t)) > 10, true)
}

func TestTheBandwidthReportAgreesWithBothEnds(t *testing.T) {
	m := newMatch(t, 1, nettest.Link{})
	m.Advance(10 * time.Second)
	var report strings.Builder
	must(t, open(t, m.end()).WriteBandwidth(&report))
	bytesOf := func(prefix string) (sum int) {
		for line := range strings.Lines(report.String()) {
			columns := strings.Fields(line)
			if len(columns) > 4 && strings.HasPrefix(strings.Join(columns[4:], " "), prefix) {
				n, _ := strconv.Atoi(columns[0])
				sum += n
			}
		}
		return sum
	}
	same(t, "all bytes", bytesOf("all"), int(m.client.Stats().BytesReceived))
	channel := bytesOf("channel body")
	fields := bytesOf("field Body.")
	fieldsFitChannel := channel > 0 && channel >= fields-4
	movingFieldCostsMore := bytesOf("field Body.Pos.X") > bytesOf("field Body.Pos.Y")
	rpcsAreCounted := bytesOf("RPC Tell") >= 12*len(m.tells)
	partsFitTotal := bytesOf("channel")+bytesOf("RPC") <= bytesOf("all")
	if !fieldsFitChannel || !movingFieldCostsMore || !rpcsAreCounted || !partsFitTotal {
		t.Errorf("the report does not add up:\n%s", &report)
	}
}

// FuzzFile replaces one chunk of a valid file. The new chunk gets a correct checksum, so that it reaches the decoder.
func FuzzFile(f *testing.F) {
	m := newMatch(f, 3, nettest.Link{})
	m.play(2 * time.Second)
	chunks, _ := splitChunks(m.end())
	for i, chunk := range chunks {
		f.Add(uint8(i), chunk)
	}
	f.Fuzz(func(t *testing.T, at uint8, chunk []byte) {
		changed := slices.Clone(chunks)
		changed[int(at)%len(chunks)] = chunk
		data := joinChunks(changed)
		file, err := recording.Open(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return
		}
		_ = file.WriteJSON(io.Discard)
		_ = file.WriteBandwidth(io.Discard)
		play, err := file.Play(Protocol, client.Config{OnError: func(error) {}})
		if err != nil {
			return
		}
		err = play.Advance(file.Duration())
		endedEarly := errors.Is(err, io.EOF) && play.Position() != file.Duration()
		if err == nil || endedEarly {
			t.Errorf("it stopped at %v of %v: %v", play.Position(), file.Duration(), err)
		}
		_ = play.SeekTo(file.Duration() / 2)
	})
}
