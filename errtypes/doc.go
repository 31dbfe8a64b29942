// Package errtypes holds the errors that every clustercfg package returns. It
// answers two questions without string matching.
//
// What is wrong? A [Finding] names a field, a position, a stable [Reason], a
// message and a hint. Test for a reason with errors.Is, reach the first
// finding with errors.As, or collect all of them with [FindingsOf]. Checks
// return [Findings], which hold warnings as well as errors. A check's finding
// names its [Rule], and may come with a [Fix]. A [Report] also lists what could
// not be checked.
//
// What should the caller do? [ClassOf] says whether the input was [Rejected],
// whether the failure is [Transient], or whether the caller itself marked it
// [Fatal]. The library never marks an error Fatal.
//
// Reasons and rules are part of the API. Messages and hints are for people and may
// be reworded. They hide whatever has the name or the form of a token, password or
// key.
package errtypes
