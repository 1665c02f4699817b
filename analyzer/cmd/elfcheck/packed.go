package main

import (
	"errors"
	"fmt"
	"os"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/internal/archive"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/internal/image"
	"rules_elfcheck/internal/terminal"
)

// standardInput is the path that stands for it.
const standardInput = "-"

// store holds standard input and a packed sysroot until the command exits.
var store archive.Store

// receive reads standard input to its end, since an image's manifest may come last.
func receive() (filetree.Path, error) {
	if terminal.IsTerminal(os.Stdin) {
		return filetree.Path{}, errors.New("stdin: nothing is piped into it; it takes an image or an archive")
	}
	file, err := store.Receive("stdin", os.Stdin)
	if err != nil {
		return file, fmt.Errorf("stdin: %w", err)
	}
	return file, nil
}

// openSysroot takes a folder as it is, and reads an image or an archive.
func (o *options) openSysroot(request *analyzer.Request) (err error) {
	top := filetree.Path{Tree: filetree.HostFS{}, Name: o.sysroot}
	if o.sysroot == standardInput {
		if top, err = receive(); err != nil {
			return err
		}
	}
	switch request.RootIsWhole = true; {
	case !top.Exists():
		return errors.New("no such folder, image or archive")
	case top.IsDir() && !image.IsFolder(top):
		request.Root = filetree.NewSysroot(top.Tree, top.Name)
		return nil
	}
	var samples []elffile.Header
	for _, name := range o.paths {
		head, _ := filetree.HostFS{}.Head(name, make([]byte, archive.HeadSize)) // The check will say why it cannot be read.
		if header, err := elffile.ParseHeader(head); err == nil {
			samples = append(samples, header)
		}
	}
	sysroot, err := image.OpenSysroot(&store, image.Source{Top: top, Name: top.String()}, samples...)
	request.Root, request.RootImage = sysroot.Tree, sysroot.Image
	return err
}

func isPacked(input analyzer.Input) bool {
	info, err := input.Path.Tree.Stat(input.Path.Name)
	return err == nil && image.IsPacked(input.Path, info)
}
