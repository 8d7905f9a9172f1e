"""The target language model: Kneser-Ney estimation, ARPA files and KenLM."""
