from botfray_webui.server.main import main

if __name__ == "__main__":
    main()
