static int read_settings()
{
    throw 1;
}

int settings = read_settings();
