// Package check is the action that checks a linked file, or the files that a target holds.
package check

import (
	"bytes"
	"os"
	"slices"
	"sync"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/elffile"
	"rules_elfcheck/internal/filetree"
	"rules_elfcheck/rules/private/action/environment"
	"rules_elfcheck/rules/private/action/params"
	"rules_elfcheck/rules/private/action/plan"
	"rules_elfcheck/rules/private/action/runfiles"
)

// A check is one run of the action.
type check struct {
	flags  params.Set
	env    *environment.Environment
	layout *runfiles.Layout
	files  []params.Artifact
	// linked is the link's output. It is zero for the files that a target holds.
	linked params.Artifact
}

// Run writes the report. Findings do not make it fail.
func Run(flags params.Set) error {
	env, err := environment.New(flags)
	if err != nil {
		return err
	}
	c := &check{flags: flags, env: env, files: flags.Artifacts("file")}
	linked := flags.Text("linked")
	if i := slices.IndexFunc(c.files, func(file params.Artifact) bool { return file.ShortPath == linked }); i >= 0 {
		c.linked = c.files[i]
	}
	c.layout = runfiles.New(flags.Text("workspace"), c.files, c.programs())

	result := c.analyze()
	planner := plan.Planner{
		Link: plan.ReadLink(flags), Holder: flags.Label("holder"), Runtimes: env.Config.Runtimes,
		Owners: c.layout.Owners, OrderMatters: sync.OnceValue(c.orderMatters),
	}
	for i := range result.Files {
		file := &result.Files[i]
		planner.Label(file)
		if flags.Has("lacks-config") {
			file.Findings = append(file.Findings, report.Finding{
				Kind: report.Unverified, Severity: report.Warning,
				Message: "the elfcheck_config was not applied, since a target that it names is incompatible with this platform",
				Advice:  "put that target of `runtimes` in a select(); for `hosts`, choose the config through an alias with a select()",
			})
		}
	}
	if flags.Has("unused-output") {
		if err := os.WriteFile(flags.Text("unused-output"), []byte(c.layout.Unused()), 0o644); err != nil {
			return err
		}
	}
	return env.WriteReport(result, flags.Text("output"))
}

// analyze makes one request for each host.
func (c *check) analyze() *report.Report {
	request := c.env.Request()
	request.WorkingFolder = c.layout.InRunfiles(".")
	c.setPython(&request)
	result, inputs := &report.Report{}, c.inputs()
	if c.flags.Has("lacks-config") {
		for i := range inputs {
			inputs[i].Downgrade = "the elfcheck_config, which could not be applied, may accept it"
		}
	}
	for len(inputs) > 0 {
		host := inputs[0].host
		if request.Hosts, request.Inputs = nil, nil; host != "" {
			request.Hosts = []filetree.Path{c.layout.InOutputTree(host)}
		}
		inputs = slices.DeleteFunc(inputs, func(input hostedInput) bool {
			if input.host == host {
				request.Inputs = append(request.Inputs, input.Input)
			}
			return input.host == host
		})
		result.Files = append(result.Files, analyzer.Check(request).Files...)
	}
	return result
}

// programs returns the exec paths that have a runfiles tree beside them.
func (c *check) programs() []string {
	programs := slices.Clone(c.flags["python"])
	for _, host := range c.flags.Records("host") {
		programs = append(programs, host[0])
	}
	if c.flags.Has("program") {
		programs = append(programs, c.linked.Path)
	}
	return programs
}

func (c *check) setPython(request *analyzer.Request) {
	name := c.flags.Text("machine-python")
	if name == "PATH" {
		name = c.env.Machine.Python()
	}
	if name != "" {
		request.Python, request.PythonRoot = c.env.Locate(name), c.env.Machine
	} else if c.flags.Has("python") {
		request.Python = c.layout.InOutputTree(c.flags.Text("python"))
	}
}

// orderMatters knows lld and mold, which remember every archive, by the comment that they leave.
func (c *check) orderMatters() (matters bool) {
	_ = params.OnDisk(c.linked.Path).Use(func(content []byte) { // The check has just read it.
		comment := elffile.ParseSections(content).Comment()
		matters = !bytes.Contains(comment, []byte("LLD ")) && !bytes.Contains(comment, []byte("mold "))
	})
	return matters
}
