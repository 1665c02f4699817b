package environment

import (
	"archive/tar"
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"rules_elfcheck/internal/archive"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/image"
	"rules_elfcheck/internal/loader"
	"rules_elfcheck/rules/private/action/params"
)

// environmentMember holds an image's Env in an extract.
const environmentMember = "elfcheck-env.json"

// store lives as long as the action.
var store archive.Store

// Blobs returns the files that a layout may refer to.
func Blobs(flags params.Set) (blobs []filetree.Path) {
	for _, name := range flags["blob"] {
		blobs = append(blobs, params.OnDisk(name))
	}
	return blobs
}

// openPackedSysroot has no Tree where the sysroot is an ordinary folder.
func (e *Environment) openPackedSysroot(flags params.Set) (image.Sysroot, error) {
	record := flags.Records("packed-sysroot")[0]
	source := image.Source{Top: params.OnDisk(record[0]), Name: record[1], Blobs: Blobs(flags)}
	if source.Top.IsDir() && !image.IsFolder(source.Top) {
		return image.Sysroot{}, nil
	}
	sysroot, err := image.OpenSysroot(&store, source, e.Toolchain.Libc)
	if err != nil {
		return sysroot, fmt.Errorf("`sysroot` %s: %w", source.Name, err)
	}
	return sysroot, nil
}

// ExtractSysroot writes what a loader may read of an image or archive as a plain tar, which each
// check then reads in place. For an ordinary folder it writes an empty file.
func ExtractSysroot(flags params.Set) error {
	e, err := New(flags)
	if err != nil {
		return err
	}
	output, err := os.Create(flags.Text("output"))
	if err != nil {
		return err
	}
	if e.sysroot.Tree != nil {
		buffered := bufio.NewWriter(output)
		err = errors.Join(writeExtract(tar.NewWriter(buffered), e.sysroot), buffered.Flush())
	}
	return errors.Join(err, output.Close())
}

func writeExtract(writer *tar.Writer, sysroot image.Sysroot) (err error) {
	write := func(header tar.Header, content []byte) {
		if header.Size = int64(len(content)); err == nil {
			if err = writer.WriteHeader(&header); err == nil {
				_, err = writer.Write(content)
			}
		}
	}
	if sysroot.Image != nil {
		environment, _ := json.Marshal(sysroot.Image.Config.Env) // Strings always encode.
		write(tar.Header{Name: environmentMember}, environment)
	}
	tree := sysroot.Tree
	shell, _ := tree.Resolve("/bin/sh")
	filetree.Walker{
		Link: func(link filetree.Path) {
			text, _ := tree.Readlink(link.Name) // The walk has just listed it.
			write(tar.Header{Name: link.Name, Typeflag: tar.TypeSymlink, Linkname: text}, nil)
		},
		Visit: func(file filetree.Path, _ bool) {
			info, _ := tree.Stat(file.Name)
			readError := file.Use(func(content []byte) {
				if file.Name == shell || mayBeLoaded(file, content) {
					write(tar.Header{Name: file.Name, Mode: int64(info.Perm.Perm())}, content)
				}
			})
			err = errors.Join(err, readError)
		},
	}.Walk(filetree.Path{Tree: tree, Name: "/"})
	return errors.Join(err, writer.Close())
}

// mayBeLoaded tells a library, under any name, and the loader's settings.
func mayBeLoaded(file filetree.Path, content []byte) bool {
	if strings.Contains(file.Name, "/etc/ld") || elffile.IsLibraryName(file.Base()) {
		return true
	}
	parsed, err := elffile.Parse(content)
	return err == nil && parsed.HasDynamic && !loader.IsProgram(&loader.File{File: parsed}, file.Base())
}

// openExtract reads what ExtractSysroot wrote.
func openExtract(name, shown string) (sysroot image.Sysroot, err error) {
	content, err := store.Map(params.OnDisk(name))
	if err != nil || len(content) == 0 {
		return sysroot, err
	}
	opened, err := archive.NewReader(&store).Read(name, content)
	if err != nil {
		return sysroot, err
	}
	if sysroot.Tree, err = opened.Unpack(nil, func(name string) string { return shown + ":" + name }); err != nil {
		return sysroot, err
	}
	if environment, absent := sysroot.Tree.Map(environmentMember); absent == nil {
		sysroot.Image = &image.Image{Tree: sysroot.Tree}
		err = json.Unmarshal(environment.Bytes, &sysroot.Image.Config.Env)
	}
	return sysroot, err
}

// openSysroot takes the image or archive itself where the action has it, and else its extract.
func (e *Environment) openSysroot(flags params.Set) (err error) {
	if flags.Has("packed-sysroot") {
		e.sysroot, err = e.openPackedSysroot(flags)
	} else if records := flags.Records("sysroot-extract"); len(records) > 0 {
		e.sysroot, err = openExtract(records[0][0], records[0][1])
	}
	return err
}
