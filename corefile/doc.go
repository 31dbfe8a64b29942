// Package corefile renders, parses, edits and checks CoreDNS Corefiles.
//
// The only way to have CoreDNS validate a file is to start it. Its parser alone
// is not enough, because most mistakes are in the arguments of plugins. This package
// splits a file into words as that parser does, and then predicts whether each
// plugin accepts them.
//
// To make a file, use a preset ([RenderCluster], [RenderNodeLocal]), build it
// from values ([Render]), or fill in a [Template]. Each value is written as one
// word, so it cannot add a line, a brace or a comment. The result is checked before
// it is returned.
//
// To change a file, [Parse] it and call the methods of [File]. An edit changes only
// the bytes of its target, and does not reformat the file; [Format] does that. An
// edit that brings in an error is refused; see [File.Edit]. One that fails, or that
// was already made, changes nothing. [EditIn] edits a Corefile where it lives, and
// [File.Apply] keeps one owner's blocks and hosts beside those of others.
//
// To check a file, call [File.Check] with the version that will run it. To
// prepare it for a newer version, call [File.Migrate].
//
// # Naming a target
//
// The keys of a server block are the words before its opening brace, such as ".:53".
// The block argument of an edit is one of those keys:
//
//	""               the only server block, or the root zone's if there are several
//	"."              the block of the root zone, on any port
//	".:53"           the block of the root zone on port 53
//	".:53 internal"  of several such blocks, the one with that view or bind address
//	"(name)"         a snippet
//
// A plugin or option argument is the name, such as "cache". If several lines have
// that name, add the words that tell them apart, as in "forward corp.example" and
// "disable denial".
//
// # Limits
//
// A check reads environment variables and imported files only through
// [ExpandOptions]. It cannot know whether a path or a network interface exists
// where CoreDNS runs, and reports them as not checked. A file may have at most
// 64 MiB and 2,000,000 words.
package corefile
