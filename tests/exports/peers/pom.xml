<!-- Apache Jena, an independent reader and SHACL validator for the tests of exports. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>hkgdb</groupId>
  <artifactId>jena-check</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.jena</groupId>
      <artifactId>jena-shacl</artifactId>
      <version>5.2.0</version>
    </dependency>
  </dependencies>
</project>
