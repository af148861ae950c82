package lean

import (
	"bytes"
	"crypto/aes"
	stdcipher "crypto/cipher"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/subtle"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"os"
	"strings"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// countingOffer returns an offer whose key bytes are 0, 1, 2 and so on.
func countingOffer(t testing.TB) offer {
	body := []byte{0xca, 0xfe, 0xf0, 0x0d}
	for i := range byte(60) {
		body = append(body, i)
	}
	o, err := decodeOffer(append(body, "play.example.com:7777"...))
	must(t, err)
	return o
}

func keystream(t *testing.T, key, iv []byte, size int) []byte {
	block, err := aes.NewCipher(key)
	must(t, err)
	stream := make([]byte, size)
	stdcipher.NewCTR(block, iv).XORKeyStream(stream, stream)
	return stream
}

// sealByTheManual follows the steps in docs/wire.md, so that those steps are known to agree with the SRTP library.
func sealByTheManual(t *testing.T, s secret, number uint64, header, payload []byte) []byte {
	derive := func(label byte, size int) []byte {
		iv := append(s.Salt[:], 0, 0)
		iv[7] ^= label
		return keystream(t, s.Key[:], iv, size)
	}
	iv := binary.BigEndian.AppendUint64(append(make([]byte, 4), header[8:12]...), number<<16)
	subtle.XORBytes(iv, iv, derive(2, 14))
	encrypted := keystream(t, derive(0, 16), iv, len(payload))
	subtle.XORBytes(encrypted, encrypted, payload)

	packet := append(bytes.Clone(header), encrypted...)
	mac := hmac.New(sha1.New, derive(1, 20))
	mac.Write(binary.BigEndian.AppendUint32(bytes.Clone(packet), uint32(number>>16)))
	return append(packet, mac.Sum(nil)[:tagSize]...)
}

// packetVector is one line of the test vectors.
type packetVector struct {
	From    string `json:"from"`
	Number  uint64 `json:"number"`
	Kind    kind   `json:"kind"`
	Newest  uint16 `json:"newest"`
	Lost    uint8  `json:"lost"`
	Delay   uint8  `json:"delay"`
	Payload string `json:"payload"`
	Packet  string `json:"packet"`
}

func TestVectors(t *testing.T) {
	o := countingOffer(t)
	secrets := map[string]secret{"client": o.FromClient, "server": o.FromServer}
	ciphers := map[string]*cipher{}
	for from, s := range secrets {
		c, err := newCipher(s, s)
		must(t, err)
		ciphers[from] = &c
	}

	var got bytes.Buffer
	lines := json.NewEncoder(&got)
	must(t, lines.Encode(map[string]string{"offer": hex.EncodeToString(o.encode())}))
	for _, v := range []packetVector{
		{From: "client", Number: 1, Kind: kindPing, Delay: unknownDelay},
		{From: "server", Number: 1, Kind: kindChallenge, Newest: 1, Delay: 4, Payload: "0123456789abcdef"},
		{From: "client", Number: 2, Kind: kindResponse, Newest: 1, Payload: "0123456789abcdef"},
		{From: "server", Number: 2, Kind: kindAck, Newest: 2, Delay: 200},
		{From: "client", Number: 3, Kind: kindData, Newest: 2, Delay: 16, Payload: strings.Repeat("ab", 40)},
		{From: "client", Number: 30_000, Kind: kindData, Newest: 10_000, Lost: 7, Delay: 33, Payload: "01"},
		{From: "client", Number: 60_000, Kind: kindData, Newest: 20_000, Lost: 255, Payload: "02"},
		{From: "client", Number: 65_537, Kind: kindData, Newest: 21_845, Lost: 1, Payload: "03"},
	} {
		h := header{
			kind:     v.Kind,
			seq:      uint16(v.Number),
			feedback: feedback{newest: v.Newest, lost: v.Lost, delayMillis: v.Delay},
			id:       o.ID,
		}
		payload, err := hex.DecodeString(v.Payload)
		must(t, err)
		packet, err := ciphers[v.From].seal(h, payload)
		must(t, err)
		v.Packet = hex.EncodeToString(packet)
		must(t, lines.Encode(v))

		manual := sealByTheManual(t, secrets[v.From], v.Number, packet[:headerSize], payload)
		if !bytes.Equal(manual, packet) {
			t.Errorf("the manual gives %x for %+v", manual, v)
		}
		read, _ := readHeader(packet)
		if opened, ok := ciphers[v.From].open(packet); !ok || !bytes.Equal(opened, payload) || read != h {
			t.Errorf("%+v was read as %+v and %x", v, read, opened)
		}
	}

	want, err := os.ReadFile("../../../../golden/vectors/lean.jsonl.golden")
	if err != nil || !bytes.Equal(got.Bytes(), want) {
		t.Errorf("the golden file differs (%v); the vectors are now:\n%s", err, &got)
	}
}
