from foliolens.cli.main import main

main()
