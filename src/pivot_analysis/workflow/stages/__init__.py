"""One module for each script: it loads the rule's inputs, calls the library and saves."""
