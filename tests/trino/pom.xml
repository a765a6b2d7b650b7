<?xml version="1.0" encoding="UTF-8"?>
<!-- Only lists the jars that scripts/setup fetches; javac compiles the sources beside it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>recspan</groupId>
  <artifactId>trino-test-jars</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>io.trino</groupId>
      <artifactId>trino-hive-formats</artifactId>
      <version>483</version>
    </dependency>
    <dependency>
      <groupId>io.airlift</groupId>
      <artifactId>aircompressor-v3</artifactId>
      <version>3.7</version>
    </dependency>
  </dependencies>
</project>
