package main

func Example() {
	main()
	// Output:
	// GOOD MORNING
	// gopher
	// !👨‍👩‍👧🇨🇳好你
	// Error: wrong arguments for text_processor: "operation" must be one of ["uppercase","lowercase","reverse"], not "shuffle"
	// Correct them and call text_processor again
}
