// Package corefile renders, parses, edits and checks CoreDNS Corefiles.
//
// CoreDNS cannot validate a file except by starting with it, and its parser
// accepts most of the files that then stop it from starting. This package reads a file
// exactly as that parser does, and then predicts what the plugins make of it.
//
// To make a file, use a preset ([RenderCluster], [RenderNodeLocal]), build it
// from values ([Render]), or fill in a [Template]. No value can add a word, line,
// brace or comment, and the result is checked before it is returned.
//
// To change a file, [Parse] it and call the methods of [File]. An edit changes
// only the bytes of its target, is read back before it takes effect, and is
// refused if it would bring in an error. A failed or repeated edit changes
// nothing. [Format] is a separate step.
//
// To check a file, call [File.Evaluate] with the version that will run it. To
// prepare it for a newer version, call [File.Migrate].
//
// # Naming a target
//
// A block is named by one of its keys. "." is the root zone on any port, ".:53"
// only on that port, and "(name)" a snippet. Where blocks share a key, add the
// name of the view or a bound address: ".:53 internal". The empty string names
// the only server block, or else the root zone.
//
// A plugin or an option is named by its first words: "cache", or, where there
// are several, "forward corp.example" and "disable denial".
//
// # Limits
//
// The package reads neither the environment nor any file unless it is given
// them in [ExpandOptions]. It cannot know whether a path or a network interface
// exists where CoreDNS runs, and reports them as not checked. A file may have
// 64 MiB and 2,000,000 words.
package corefile
