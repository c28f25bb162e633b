void greet(void), grumble(void);  // in libgreet.so
extern void *_GLOBAL_OFFSET_TABLE_[];

int main(void)
{
    greet();
    _GLOBAL_OFFSET_TABLE_[3] = grumble;  // greet's slot
    greet();
    return 0;
}
