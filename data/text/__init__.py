"""Text as tokens: words, sentences, literals, case, numbers, languages and stop words."""
