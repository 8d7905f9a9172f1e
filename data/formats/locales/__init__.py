"""Locale files, which hold one language's messages under keys: JSON, YAML and Android's strings.xml."""
