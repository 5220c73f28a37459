package bundle

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
)

// ErrNeedsOtherFiles is why an executable cannot start in an image that has nothing else.
var ErrNeedsOtherFiles = errors.New("it could not start in the package, which has no libraries and no interpreters")

// Architecture returns amd64 or arm64, if content is a Linux program for one of them. The error is worded to follow a file's name.
func Architecture(content []byte) (string, error) {
	_, arch, err := readELF(content)
	return arch, err
}

// CheckStatic returns an error unless content is a Linux program that needs no other file to start.
func CheckStatic(content []byte) error {
	file, _, err := readELF(content)
	if err != nil {
		return err
	}
	libraries, _ := file.ImportedLibraries() // A file whose sections cannot be read is judged by its segments.
	if len(libraries) > 0 || slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return fmt.Errorf("is linked dynamically: %w", ErrNeedsOtherFiles)
	}
	return nil
}

func readELF(content []byte) (*elf.File, string, error) {
	if bytes.HasPrefix(content, []byte("#!")) {
		return nil, "", fmt.Errorf("is a script: %w", ErrNeedsOtherFiles)
	}
	file, err := elf.NewFile(bytes.NewReader(content))
	if err != nil || (file.Type != elf.ET_EXEC && file.Type != elf.ET_DYN) ||
		(file.OSABI != elf.ELFOSABI_NONE && file.OSABI != elf.ELFOSABI_LINUX) {
		return nil, "", errors.New("is not a Linux program")
	}
	if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Off+p.Filesz > uint64(len(content)) }) {
		return nil, "", errors.New("is cut short")
	}
	switch file.Machine {
	case elf.EM_X86_64:
		return file, "amd64", nil
	case elf.EM_AARCH64:
		return file, "arm64", nil
	default:
		return nil, "", fmt.Errorf("is for the machine %s, and not for amd64 or arm64", file.Machine)
	}
}
