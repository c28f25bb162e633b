struct Full {};
