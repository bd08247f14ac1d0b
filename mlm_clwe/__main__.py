from mlm_clwe.cli.main import main

if __name__ == "__main__":
    main()
