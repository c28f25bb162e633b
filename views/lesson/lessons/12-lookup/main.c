void greet(const char *name);  // in libgreet.so

int main(void)
{
    greet("Ada");
    return 0;
}
