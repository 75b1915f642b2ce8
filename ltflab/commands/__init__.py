"""The options and help of each command. Work is imported when it is called, which keeps --help quick."""
