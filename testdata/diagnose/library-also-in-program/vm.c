static int storage, *volatile state;

void vm_start(void)
{
    state = &storage;
}

int vm_run(void)
{
    return *state;
}
