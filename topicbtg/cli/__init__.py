"""The command line. It only parses options, calls the API and prints."""
