package main

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/analyzer/baseline"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/filetree"
)

// A hostedInput is an input, and the exec path of the program that loads it, if one is named.
type hostedInput struct {
	analyzer.Input
	host string
}

func check(o *options) error {
	s, err := newSetting(o)
	if err != nil {
		return err
	}
	files := newLayout(o, o.programs())
	request := s.request()
	request.WorkingFolder = files.inRunfiles(".")
	s.setPython(&request, files)

	result := &report.Report{}
	inputs := o.inputs(files)
	if o.lacksConfig {
		for i := range inputs {
			inputs[i].Excuse = "the elfcheck_config, which could not be applied, may accept it"
		}
	}
	for len(inputs) > 0 {
		host := inputs[0].host
		if request.Host, request.Inputs = (filetree.Path{}), nil; host != "" {
			request.Host = files.inOutputTree(host)
		}
		inputs = slices.DeleteFunc(inputs, func(input hostedInput) bool {
			if input.host == host {
				request.Inputs = append(request.Inputs, input.Input)
			}
			return input.host == host
		})
		result.Files = append(result.Files, analyzer.Check(request).Files...)
	}
	for i := range result.Files {
		file := &result.Files[i]
		newLabeler(o, files.owners).label(file)
		if o.lacksConfig {
			file.Findings = append(file.Findings, report.Finding{
				Kind: report.Unverified, Severity: report.Warning,
				Message: "the elfcheck_config was not applied, since a target that it names is incompatible with this platform",
				Advice:  "put that target of `runtimes` in a select(); for `hosts`, choose the config through an alias with a select()",
			})
		}
	}
	if o.unusedOutput != "" {
		if err := os.WriteFile(o.unusedOutput, []byte(files.unused(o.files)), 0o644); err != nil {
			return err
		}
	}
	return s.writeReport(result)
}

func (s *setting) writeReport(result *report.Report) error {
	result.Build = s.describeBuild()
	// Even a clean result reads it, so that a mistake in it shows at once.
	if s.baseline != "" {
		known, err := baseline.ReadFile(s.baseline)
		if err != nil {
			return err
		}
		known.Apply(result)
	}
	var content bytes.Buffer
	if err := result.WriteJSON(&content); err != nil {
		return err
	}
	return os.WriteFile(s.output, content.Bytes(), 0o644)
}

func (o *options) linkedFile() artifact {
	return o.files[slices.IndexFunc(o.files, func(file artifact) bool { return file.shortPath == o.linked })]
}

// programs returns the exec paths that have a runfiles tree beside them.
func (o *options) programs() []string {
	var programs []string
	for _, host := range o.hosts {
		program, _, _ := strings.Cut(host, "\t")
		programs = append(programs, program)
	}
	if o.isProgram {
		programs = append(programs, o.linkedFile().path)
	}
	if o.python != "" {
		programs = append(programs, o.python)
	}
	return programs
}

func (s *setting) setPython(request *analyzer.Request, files *layout) {
	name := s.machinePython
	if name == "PATH" {
		name = s.machine.after("python")
	}
	if name != "" {
		request.Python, request.PythonRoot = s.locate(name), s.machine
	} else if s.python != "" {
		request.Python = files.inOutputTree(s.python)
	}
}

func (o *options) inputs(files *layout) []hostedInput {
	if o.linked != "" {
		return o.withHosts(o.linkedInput(files), o.linked)
	}
	var inputs []hostedInput
	for _, data := range o.data {
		fields := strings.Split(data, "\t")
		input := analyzer.Input{Path: files.inRunfiles(fields[0]), Origin: analyzer.Data, ForPython: fields[1] == "python"}
		if fields[1] == "import" {
			input.Excuse = "it is meant to be linked into a program, and is checked in full as part of each"
		}
		for _, original := range fields[2:] {
			input.Originals = append(input.Originals, onMachine(original))
		}
		inputs = append(inputs, o.withHosts(input, fields[0])...)
	}
	return inputs
}

func (o *options) linkedInput(files *layout) analyzer.Input {
	if o.isProgram {
		return analyzer.Input{Path: files.inOutputTree(o.linkedFile().path), Origin: analyzer.Linked}
	}
	input := analyzer.Input{Path: files.inRunfiles(o.linked), Origin: analyzer.Linked, LinkInputs: o.ownParts()}
	for _, file := range o.files {
		if file.shortPath != o.linked && strings.Contains(file.shortPath, ".so") {
			input.LinkInputs = append(input.LinkInputs, analyzer.LinkInput{Path: files.inRunfiles(file.shortPath), Label: file.owner})
		}
	}
	return input
}

// ownParts leaves out the toolchain's archives, which are inputs of every link.
func (o *options) ownParts() []analyzer.LinkInput {
	isToolchain := map[string]bool{}
	for _, file := range o.toolchainFiles {
		isToolchain[file] = true
	}
	var parts []analyzer.LinkInput
	for _, part := range o.parts {
		if !isToolchain[part.path] {
			parts = append(parts, analyzer.LinkInput{Path: onMachine(part.path), Label: part.owner})
		}
	}
	return parts
}

// withHosts repeats an input for each program that loads it.
func (o *options) withHosts(input analyzer.Input, shortPath string) []hostedInput {
	var hosted []hostedInput
	for _, host := range o.hosts {
		if fields := strings.Split(host, "\t"); len(fields) == 1 || slices.Contains(fields[1:], shortPath) {
			hosted = append(hosted, hostedInput{input, fields[0]})
		}
	}
	if hosted == nil {
		return []hostedInput{{Input: input}}
	}
	return hosted
}
