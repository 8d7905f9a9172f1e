from topicbtg.cli.main import main

main()
