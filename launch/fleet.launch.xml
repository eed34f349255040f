<?xml version="1.0"?>
<!-- Four simulated vehicles in one world, setting off one after another. -->
<launch>
  <arg name="share" default="true" description="Exchange sensed zones"/>
  <arg name="interval" default="6" description="Seconds between one take-off and the next"/>
  <!-- Each simulator keeps its own time. -->
  <let name="clock_topic" value="clock"/>

  <group>
    <include file="$(dirname)/sim.launch.xml">
      <arg name="namespace" value="uav1"/>
    </include>
  </group>

  <group>
    <include file="$(dirname)/sim.launch.xml">
      <arg name="namespace" value="uav2"/>
      <arg name="delay" value="$(eval '1 * $(var interval)')"/>
      <arg name="rviz" value="false"/>
    </include>
  </group>

  <group>
    <include file="$(dirname)/sim.launch.xml">
      <arg name="namespace" value="uav3"/>
      <arg name="delay" value="$(eval '2 * $(var interval)')"/>
      <arg name="rviz" value="false"/>
    </include>
  </group>

  <group>
    <include file="$(dirname)/sim.launch.xml">
      <arg name="namespace" value="uav4"/>
      <arg name="delay" value="$(eval '3 * $(var interval)')"/>
      <arg name="rviz" value="false"/>
    </include>
  </group>
</launch>
