from mrclassify.cli.main import main

main()
