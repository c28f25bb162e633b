// These two are in a library, not in this file.
void greet(const char *name);
void farewell(void);

int main(int argc, char **argv)
{
    greet("Ada");
    greet("Grace");
    if (argc > 1)
        farewell();
    return 0;
}
