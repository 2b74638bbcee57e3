// Package function evaluates expressions on batches, with Spark's answers and errors.
//
// Every call is computed for the whole batch, and a row that would raise an error is only marked.
// The mark travels up the tree as far as Spark's order of evaluation would have reached it, so a
// row that a filter or a conditional excludes raises nothing, and equal subtrees are computed once.
//
// A kernel may leave a row to Spark's own expression with ask, and the function "spark" leaves every row.
// So a kernel handles ordinary input, and is never approximate about the rest.
//
// Each function is described where it is registered in definitions. Package device has GPU kernels for some,
// by name, so a name keeps its meaning for the types that a GPU takes.
package function
