from nyashell.launch.main import main

main()
