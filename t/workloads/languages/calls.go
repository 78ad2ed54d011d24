// Three nested calls on a goroutine. The innermost has no frame of its own, and is called through
// a variable.
package main

var step = inner

//go:noinline
func inner(total int) int {
	for i := 0; i < 1000; i++ {
		total += i ^ total>>3
	}
	return total
}

//go:noinline
func middle(total int) int {
	for i := 0; i < 1000; i++ {
		total = step(total)
	}
	return total
}

//go:noinline
func outer(done chan int) {
	total := 0
	for i := 0; i < 200; i++ {
		total = middle(total)
	}
	done <- total
}

func main() {
	done := make(chan int)
	go outer(done)
	<-done
}
