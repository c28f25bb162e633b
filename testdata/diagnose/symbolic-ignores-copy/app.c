extern int level;
void raise_level(void);

int main(void)
{
    raise_level();
    return level != 2;
}
