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
	inner  []innerCheck
	links  []analyzer.Link
}

// Run writes the report. Findings do not make it fail.
func Run(flags params.Set) (err error) {
	c := &check{flags: flags, files: flags.Artifacts("file")}
	if c.env, err = environment.New(flags); err != nil {
		return err
	}
	if c.inner, err = readInner(flags); err != nil {
		return err
	}
	c.linked = c.artifact(flags.Text("linked"))
	c.layout = runfiles.New(flags.Text("workspace"), c.files, c.programs())
	if flags.Has("one-site") {
		c.layout.MergeSites()
	}

	link := plan.ReadLink(flags)
	if c.links, err = c.readLinks(link); err != nil {
		return err
	}
	result := c.analyze()
	if link != nil {
		link.Checked = linkedNames(c.inner)
	}
	planner := plan.Planner{
		Link: link, Holder: flags.Label("holder"), Runtimes: c.env.Config.Runtimes,
		Owners: c.layout.Owners, OrderMatters: sync.OnceValue(c.orderMatters),
	}
	for i := range result.Files {
		planner.Label(&result.Files[i])
	}
	result.Files = replaceInner(result.Files, c.inner, c.layout.WasOpened)
	for i := range result.Files {
		c.explainMissingLibraries(&result.Files[i])
		failIfUnchecked(&result.Files[i])
	}
	if flags.Has("unused-output") {
		if err := os.WriteFile(flags.Text("unused-output"), []byte(c.layout.Unused()), 0o644); err != nil {
			return err
		}
	}
	return c.env.WriteReport(result, flags.Text("output"))
}

func (c *check) artifact(shortPath string) params.Artifact {
	if i := slices.IndexFunc(c.files, func(file params.Artifact) bool { return file.ShortPath == shortPath }); i >= 0 {
		return c.files[i]
	}
	return params.Artifact{}
}

// analyze makes one request for each host.
func (c *check) analyze() *report.Report {
	request := c.env.Request()
	request.WorkingFolder = c.layout.InRunfiles(".")
	request.Links = c.links
	c.setPython(&request)
	c.setVariables(&request)
	result, inputs := &report.Report{}, c.inputs()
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
	for _, inner := range c.inner {
		if inner.isProgram {
			programs = append(programs, c.artifact(inner.linked).Path)
		}
	}
	return programs
}

func (c *check) setPython(request *analyzer.Request) {
	request.PythonPath = c.layout.Sites()
	name := c.flags.Text("machine-python")
	if name == "PATH" {
		name = c.env.Machine.Python()
	}
	if c.flags.Has("machine-python") || c.flags.Has("python") {
		request.Hints.Python = "name an interpreter for this platform in the Python toolchain, or in `python` of elfcheck_config"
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

// failIfUnchecked keeps a build from passing on a file that it linked, and that could not be looked at.
func failIfUnchecked(file *report.File) {
	if file.Refused && file.Label != "" {
		file.Promote([]string{string(report.Unverified)})
	}
}
