package inputs

import "rules_elfcheck/internal/filetree"

// A Link says which libraries of a build went into one of its files. Unlike the file's own tables,
// that also shows the libraries whose symbols are hidden.
type Link struct {
	Output    filetree.Path
	Libraries []StaticLibrary
}

// A StaticLibrary is a library with global state, as one link has taken it in.
type StaticLibrary struct {
	Label string
	// Route has the targets that lead to it, from the one that is linked down to itself.
	Route []string
	// IsDynamic marks the shared object that a link which is not static makes of the library alone.
	IsDynamic bool
	// Variables are its mutable ones, of any visibility.
	Variables []string
	// Entries are its symbols that the rest of the link refers to.
	Entries         []string
	HasConstructors bool
	// Registrations are the registering functions that its objects with constructors call.
	Registrations []string
}
