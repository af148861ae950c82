package rig

import (
	"os"
	"path/filepath"
	"runtime/pprof"
)

// Profile is a CPU profile of this process. A nil Profile records nothing.
type Profile struct {
	path string
	// file is nil unless the profile is being recorded.
	file *os.File
}

// NewProfile returns a profile that will be written to name.pprof in dir. It returns nil if dir is empty.
func NewProfile(dir, name string) *Profile {
	if dir == "" {
		return nil
	}
	return &Profile{path: filepath.Join(dir, name+".pprof")}
}

// Toggle starts recording, or finishes the recording that is in progress.
func (p *Profile) Toggle() (err error) {
	if p == nil {
		return nil
	}
	if p.file != nil {
		pprof.StopCPUProfile()
		err = p.file.Close()
		p.file = nil
		return err
	}
	p.file, err = os.Create(p.path)
	if err != nil {
		return err
	}
	return pprof.StartCPUProfile(p.file)
}
