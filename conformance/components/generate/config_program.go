package main

import (
	"debug/buildinfo"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"go/version"
	"os"
	"reflect"
	"slices"
	"strings"
)

// fieldsOf reads a config type from the descriptions that Go keeps in every
// program for reflection. These are what the program decodes with, and stripping
// does not remove them. The program must be a 64-bit little-endian ELF file.
func (img *image) fieldsOf(t configType) (fields configFields, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			fields, err = nil, fmt.Errorf("%s lays out its types in another way: %v", img.goVersion, cause)
		}
	}()
	for link := range slices.Chunk(img.links, 4) {
		pointer := img.types + uint64(binary.LittleEndian.Uint32(link))
		if img.kind(pointer) == reflect.Pointer && img.typeName(img.word(pointer+typeSize)) == t.pkg+"."+t.name {
			fields = configFields{}
			img.describe(fields, t.root, pointer, false)
			return fields, nil
		}
	}
	return nil, errNoType
}

// The layout of a type's description, as in Go's package internal/abi.
const (
	flagsOffset = 20
	kindOffset  = 23
	nameOffset  = 40
	typeSize    = 48 // what is particular to the kind follows

	typeIsNamed    = 1 << 2
	nameHasTag     = 1 << 1
	nameIsEmbedded = 1 << 3
)

// An image is a program as it is laid out in memory.
type image struct {
	file      []byte
	segments  []*elf.Prog
	relocated map[uint64]uint64 // the pointers that the loader fills in
	links     []byte            // the offsets of the unnamed types
	types     uint64            // the address that offsets of types and names count from
	goVersion string
}

func loadImage(path string) (*image, error) {
	program, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	img := &image{segments: program.Progs, relocated: map[uint64]uint64{}}
	if img.file, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	if img.goVersion, err = goVersionOf(path, program, img.file); err != nil {
		return nil, err
	}
	var functions uint64
	for _, s := range program.Sections {
		switch {
		case strings.HasSuffix(s.Name, ".typelink"):
			img.links = img.file[s.Offset:][:s.Size]
		case strings.HasSuffix(s.Name, ".gopclntab"):
			functions = s.Addr
		case s.Type == elf.SHT_RELA:
			for entry := range slices.Chunk(img.file[s.Offset:][:s.Size], 24) {
				img.relocated[binary.LittleEndian.Uint64(entry)] = binary.LittleEndian.Uint64(entry[16:])
			}
		}
	}
	// The runtime's moduledata begins with the address of the table of functions.
	// Its word "types" comes a fixed number of words later.
	typesWord := uint64(35)
	if !img.before("go1.20") {
		typesWord = 37
	}
	for _, s := range program.Sections {
		for at := s.Addr; (s.Name == ".noptrdata" || s.Name == ".go.module") && at+8 <= s.Addr+s.Size; at += 8 {
			if img.word(at) == functions {
				img.types = img.word(at + 8*typesWord)
				return img, nil
			}
		}
	}
	return nil, fmt.Errorf("%s has no table of Go types", path)
}

// goVersionOf reads the version from its section, where it has stood since Go 1.18.
// Package buildinfo goes by the segments, and does not find it in some patched builds.
func goVersionOf(path string, program *elf.File, file []byte) (string, error) {
	const flagsAt, inline, headerSize = 15, 2, 32
	if s := program.Section(".go.buildinfo"); s != nil && file[s.Offset+flagsAt]&inline != 0 {
		rest := file[s.Offset+headerSize:]
		length, n := binary.Uvarint(rest)
		return strings.Fields(string(rest[n:][:length]))[0], nil
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return "", err
	}
	return strings.Fields(info.GoVersion)[0], nil
}

func (img *image) before(goVersion string) bool { return version.Compare(img.goVersion, goVersion) < 0 }

// from returns the bytes from an address on.
func (img *image) from(address uint64) []byte {
	for _, s := range img.segments {
		if s.Type == elf.PT_LOAD && s.Vaddr <= address && address < s.Vaddr+s.Filesz {
			return img.file[s.Off+address-s.Vaddr:]
		}
	}
	panic(fmt.Sprintf("nothing is at address %#x", address))
}

func (img *image) word(address uint64) uint64 {
	if value, ok := img.relocated[address]; ok {
		return value
	}
	return binary.LittleEndian.Uint64(img.from(address))
}

func (img *image) kind(t uint64) reflect.Kind { return reflect.Kind(img.from(t)[kindOffset] & 31) }

// name reads the name at an address, and the tag that a field's name may have.
func (img *image) name(address uint64) (name, tag string) {
	data := img.from(address)
	rest := data[1:]
	next := func() string {
		length, n := binary.Uvarint(rest)
		if img.before("go1.17") {
			length, n = uint64(binary.BigEndian.Uint16(rest)), 2
		}
		text := string(rest[n:][:length])
		rest = rest[n+len(text):]
		return text
	}
	if name = next(); data[0]&nameHasTag != 0 {
		tag = next()
	}
	return name, tag
}

func (img *image) nameAtOffset(address uint64) string {
	name, _ := img.name(img.types + uint64(binary.LittleEndian.Uint32(img.from(address))))
	return name
}

// typeName returns "import/path.Name" for a named struct or int64, and otherwise "".
func (img *image) typeName(t uint64) string {
	pkg := t + typeSize
	switch kind := img.kind(t); {
	case img.from(t)[flagsOffset]&typeIsNamed == 0, kind != reflect.Struct && kind != reflect.Int64:
		return ""
	case kind == reflect.Struct:
		pkg += 32
	}
	path := img.nameAtOffset(pkg)
	if _, vendored, ok := strings.Cut(path, "/vendor/"); ok {
		path = vendored
	}
	_, name, _ := strings.Cut(img.nameAtOffset(t+nameOffset), ".")
	return path + "." + name
}

func (img *image) describe(fields configFields, path string, t uint64, pointer bool) {
	if fields.setSelfDecoding(path, img.typeName(t), pointer) {
		return
	}
	switch kind := img.kind(t); kind {
	case reflect.Pointer:
		img.describe(fields, path, img.word(t+typeSize), true)
	case reflect.Slice:
		fields[path] = "list"
		img.describe(fields, path+"[]", img.word(t+typeSize), false)
	case reflect.Map:
		fields[path] = "map"
		img.describe(fields, path+"[]", img.word(t+typeSize+8), false)
	case reflect.Struct:
		if path != "" {
			fields[path] = "object"
		}
		for i := range img.word(t + typeSize + 16) {
			field := img.word(t+typeSize+8) + 24*i
			name, tag := img.name(img.word(field))
			embedded := img.from(img.word(field))[0]&nameIsEmbedded != 0
			if img.before("go1.19") {
				embedded = img.word(field+16)&1 != 0
			}
			img.describe(fields, fieldPath(path, name, reflect.StructTag(tag).Get("json"), embedded), img.word(field+8), false)
		}
	default:
		fields[path] = kind.String()
	}
}
