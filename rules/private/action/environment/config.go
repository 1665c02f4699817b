package environment

import (
	"encoding/json"
	"fmt"

	"rules_elfcheck/analyzer"
	"rules_elfcheck/analyzer/report"
	"rules_elfcheck/internal/bazeltext"
	"rules_elfcheck/rules/private/action/params"
	"rules_elfcheck/rules/private/action/plan"
)

// A Config holds the attributes of the elfcheck_config that an action applies.
type Config struct {
	Allow, FailOn, LibraryPath  []string
	MaxGlibc, Sysroot, Baseline string
	Runtimes                    []plan.Runtime
}

func readConfig(flags params.Set) (Config, error) {
	config := Config{
		Allow: flags["allow"], FailOn: flags["fail-on"], LibraryPath: flags["library-path"],
		MaxGlibc: flags.Text("max-glibc"), Sysroot: flags.Text("sysroot"), Baseline: flags.Text("baseline"),
	}
	if err := report.CheckKinds(config.FailOn); err != nil {
		return config, fmt.Errorf("elfcheck_config: `fail_on`: %w", err)
	}
	for _, glob := range config.Allow {
		if err := analyzer.CheckGlob(glob); err != nil {
			return config, fmt.Errorf("elfcheck_config: `allow`: %w", err)
		}
	}
	if err := analyzer.CheckRelease(config.MaxGlibc); err != nil && config.MaxGlibc != "" {
		return config, fmt.Errorf("elfcheck_config: `max_glibc`: %w", err)
	}
	// Only Args can spell a label as the user does, so it has a flag of its own.
	for i, label := range flags["runtime"] {
		runtime := plan.Runtime{Label: bazeltext.MainLabel(label)}
		if err := json.Unmarshal([]byte(flags["runtime-contents"][i]), &runtime); err != nil {
			return config, err
		}
		runtime.Actual = bazeltext.MainLabel(runtime.Actual)
		for j, member := range runtime.Members {
			runtime.Members[j] = bazeltext.MainLabel(member)
		}
		config.Runtimes = append(config.Runtimes, runtime)
	}
	return config, nil
}
