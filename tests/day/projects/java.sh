#!/bin/bash
set_up_hooks() { git config core.hooksPath hooks; }
install() { mvn -B -q compile; }
build() { mvn -B -q package -DskipTests; }
check() { mvn -B test 2>&1 | grep -E 'Tests run:|BUILD|ERROR'; }
serve() { fetch_from java -cp "target/shop-1.0.jar:$(echo ~/.m2/repository/com/google/code/gson/gson/*/*.jar)" shop.Server; }
format() { find src -name '*.java' -exec clang-format -i {} +; }
edit() { echo "class   Item$1Revision { int   number=2; }" >>"src/main/java/shop/Item$1.java"; }
