from tailrace_cli.main import main

main()
