"""The Chinese-English corpora that `topicbtg demo` trains on."""
