"""The CKY decoder, its features and forced decoding. Internal."""
