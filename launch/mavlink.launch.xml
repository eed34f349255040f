<?xml version="1.0"?>
<!-- The MAVLink link as a node, in place of the navigator and MAVROS. -->
<launch>
  <arg name="mission" description="The mission file"/>
  <arg name="connect" description="A serial device, udpin:HOST:PORT, udpout:HOST:PORT or tcp:HOST:PORT"/>
  <arg name="baud" default="" description="The speed of a serial device"/>
  <arg name="namespace" default="/" description="The vehicle's namespace"/>
  <arg name="params" default="$(find-pkg-share minimax_nav)/config/navigator.params.yaml"
       description="A parameter file. Its values win over the arguments"/>
  <arg name="memory" default="" description="The memory file, a folder for it, or none"/>
  <arg name="record" default="" description="An .mcap file or a folder, to record in for replay"/>
  <arg name="reading" default="" description="The sensor, as MESSAGE.field or /TOPIC.field"/>
  <arg name="share" default="" description="true exchanges sensed zones with other vehicles"/>
  <arg name="penalty_topic" default="penalty" description="Vector3Stamped in"/>
  <!-- A plane may need 8 s to be left on a clear circle, and launch's own default is 5. It reads
       this name at shutdown. Humble refuses the attribute of the same name on a node. -->
  <arg name="sigterm_timeout" default="15" description="Seconds from SIGINT to SIGTERM"/>

  <!-- With a name here, these values would outrank those under /** in the parameter file. -->
  <node pkg="minimax_nav" exec="mavlink" namespace="$(var namespace)" output="screen">
    <env name="MINIMAX_NAV_END_WITH_PARENT" value="1"/>
    <param name="mission" value="$(var mission)" type="str"/>
    <param name="connect" value="$(var connect)" type="str"/>
    <param name="baud" value="$(var baud)" type="str"/>
    <param name="memory" value="$(var memory)" type="str"/>
    <param name="record" value="$(var record)" type="str"/>
    <param name="reading" value="$(var reading)" type="str"/>
    <param name="share" value="$(var share)" type="str"/>
    <param from="$(var params)"/>
    <remap from="penalty" to="$(var penalty_topic)"/>
  </node>
</launch>
