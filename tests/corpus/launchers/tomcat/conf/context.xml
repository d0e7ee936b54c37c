<!-- No service has a JSP or a WebSocket, and starting their support takes time. -->
<Context containerSciFilter="org.apache"/>
