$(OUT)/tests/faults/sabotage.so: tests/faults/sabotage.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -shared -fPIC -o $@ $< -ldl

test-programs: $(OUT)/tests/faults/sabotage.so
